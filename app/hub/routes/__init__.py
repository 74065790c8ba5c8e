"""The API. docs/reference/hub-api.md lists it."""
