# Shows what it was started with, and then every line that it is sent.
echo "args: $*"
echo "env: $OWN/$INHERITED/$SECRET/$GAME_SEED"
echo "size: $(stty size)"
echo "files: $(cat note.txt ../assets/art.txt 2>/dev/null | tr '\n' ' ')"
while read -r line; do echo "got: $line."; done
