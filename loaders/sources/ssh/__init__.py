"""Files and folders on another machine, through the user's own `ssh`."""
