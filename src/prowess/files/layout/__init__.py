"""Works out what the columns of a grid mean. The answer is a `Layout`, or a question for the user."""
