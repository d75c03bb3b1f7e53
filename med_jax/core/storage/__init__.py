"""What is kept on disk: model folders, checkpoints, migrations and downloads."""
