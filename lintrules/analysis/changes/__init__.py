"""Works out, without a walk, how much of a project a commit can affect."""
