"""Probes for JavaScript, in Node and in the browser."""
