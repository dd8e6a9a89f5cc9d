"""`ownword serve`: the page and the HTTP API, as thin fronts over the Python API."""
