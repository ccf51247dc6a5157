"""The upscaler: its networks, samples and exemplars."""
