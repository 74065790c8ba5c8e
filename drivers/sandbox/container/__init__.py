"""The sandbox that is a Podman or Docker container. Nothing here is imported unless a config chooses it."""
