"""What any of our models needs and no paper owns. Imports nothing else of ours."""
