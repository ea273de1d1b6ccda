drawCase(byId("case-body"), 0, 0);
