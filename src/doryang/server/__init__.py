"""The HTTP server: parse a request, call one function, render."""
