"""The refiner: its network, samples and losses."""
