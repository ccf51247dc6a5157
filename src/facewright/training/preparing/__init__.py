"""From a folder of photos to a data set. Nothing here imports torch, so workers start quickly."""
