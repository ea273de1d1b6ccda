"""The gate's decision and proof: terminal, HTML, GitHub and JUnit."""
