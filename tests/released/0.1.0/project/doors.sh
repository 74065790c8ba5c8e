
printf '\033[31mThe hall\033[0m [bold]of doors[/bold]\n'
while printf 'Which door (left or right)? '; read door; do
    [ "$door" = right ] && printf 'Traceback (most recent call last):\n  File "doors.py", line 3, in hall\n' &&
        echo 'ValueError: [/bold] no such room' && exit 1
    [ "$door" = xyzzy ] && echo 'Gold: -5' || echo 'A wall.'
done
