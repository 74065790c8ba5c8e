"""The API. docs/hub-api.md lists it."""
