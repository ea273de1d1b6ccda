"""Send an application's answers to a Doryang server."""
