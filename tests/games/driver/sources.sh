#!/bin/bash
# A wrapper with sources of its own, around the game in its arguments.
echo "shell-random $RANDOM$RANDOM"
echo "shell-pid $$"
echo "shell-date $(date +%s)"
echo "shell-od $(od -An -N8 -tx8 /dev/urandom | tr -d ' ')"
"$@"
