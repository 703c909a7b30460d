"""The HTTP server, which offers a simulation's points as an API and as a web page."""
