"""The parts of `regimen.transformers.Trainer`."""
