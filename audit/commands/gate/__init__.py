"""A live policy: a job's output passes through it before it is sent."""
