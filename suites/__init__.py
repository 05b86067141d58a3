"""The ready-made suites. Each YAML file in this folder is one, under the name of the file."""
