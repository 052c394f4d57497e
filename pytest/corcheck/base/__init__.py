"""What every other package uses: errors, and text for people and programs."""
