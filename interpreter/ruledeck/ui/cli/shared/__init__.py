"""What several commands use. Each module of the folder above is one command."""
