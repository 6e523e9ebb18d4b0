"""The counting app: exact figures for each document, and the API and page that show them."""
