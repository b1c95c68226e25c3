"""Confining a worker on Linux, with whichever of the kernel's mechanisms are available."""
