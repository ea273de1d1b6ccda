"""Drawing a weighted set of cases from traffic."""
