"""What every feature's routes share: roles, cookies, parameters and pages."""
