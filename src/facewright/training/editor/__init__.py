"""The editor's networks, losses and training samples (SC-FEGAN, sections 3.1 and 3.2)."""
