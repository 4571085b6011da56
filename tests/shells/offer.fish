#!/usr/bin/env -S fish --no-config
# offer.fish COMPLETION LINE...: prints, for each line, the words that fish offers at its end.
source $argv[1]
for line in $argv[2..]
    echo (complete -C "$line" | string replace -r '\t.*' '')
end
