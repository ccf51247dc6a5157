"""SC-FEGAN as published: its networks, samples and losses, and its authors' checkpoint."""
