"""The entry point of a training script.

A launch is one command that a user or a scheduler gives, with all its ranks. A job is one config that runs in one
folder. A launch has one job or, if it is a multirun, a job for each trial. A resume is a further launch of a job.
"""
