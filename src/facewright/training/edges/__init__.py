"""HED, the edge network that makes sketches of photos."""
