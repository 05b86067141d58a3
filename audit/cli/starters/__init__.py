"""What `audit init` writes: a suite for each task, under the task's name."""
