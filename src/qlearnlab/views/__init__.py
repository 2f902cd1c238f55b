"""Pictures and files for people: terminal, plots, animations, spreadsheets, reports."""
