"""The refiner: its network, discriminator and samples."""
