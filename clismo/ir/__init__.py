"""The simplified form of a model, where the front end and the back end meet."""
