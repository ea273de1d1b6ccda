"""The example project, and the files that start a new one."""
