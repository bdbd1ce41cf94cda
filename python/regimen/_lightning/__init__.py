"""The parts of `regimen.lightning` that reach into the private loops of Lightning."""
