# Completion of box in fish. The candidates come from box-complete, in the libexec of the box on PATH.

function __box_complete
    set -l program (command -s box); or return
    set -l helper (dirname (realpath $program))/../libexec/box/box-complete
    set -l words (commandline -opc)
    set -l token (commandline -ct)
    set -l typed (string unescape -- $token)
    set -e words[1]

    for line in ($helper $words "$typed" 2>/dev/null)
        switch $line
            case :files
                # For a command that it does not know, fish completes files, also after --option=.
                complete -C "__box_no_such_command $token"
            case :directories
                __fish_complete_directories "$token"
            case :programs
                complete -C "$token"
            case '*'
                printf '%s\n' $line
        end
    end
end

complete -c box -f -a '(__box_complete)'
