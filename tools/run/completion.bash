# Bash completion for likwid-auto.
# shellcheck shell=bash

_likwid_auto_offer() {
    mapfile -t COMPREPLY < <(compgen "$@")
}

# The position of the profiled command among the words before the cursor, or nothing.
_likwid_auto_command_position() {
    local i
    for ((i = 1; i < COMP_CWORD; i++)); do
        case ${COMP_WORDS[i]} in
            --) echo $((i + 1)); return ;;
            # Bash splits S0:0-3 and --group=MEM at these characters.
            : | = | @) ((i++)) ;;
            -[CcgosVMTtE] | --group | --output | --skip | --verbose | --cpus | --arch | --config | --scale | --repeat)
                [[ ${COMP_WORDS[i + 1]} == = ]] || ((i++)) ;;
            -*) ;;
            *) echo "$i"; return ;;
        esac
    done
}

_likwid_auto() {
    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} position
    local options='-C -c -g -s -V -q -t -p -m -f -O -o -a -e -E -H -i -h -v --group --skip --config --verbose --marker --force
        --mpi --no-mpi --quiet --execpid --trace --scale --repeat
        --full --likwid --stats --output --check --measure --topology --info --cpus --explain --arch --help --version'
    COMPREPLY=()
    position=$(_likwid_auto_command_position)
    if [[ $position ]]; then
        ((position == COMP_CWORD)) && _likwid_auto_offer -c -- "$word"
        return 0
    fi
    case $previous in
        -g | --group) _likwid_auto_offer -W "$("$1" -a 2>/dev/null | grep -oE '^ *[A-Z][A-Z0-9_]+ ')" -- "$word" ;;
        -C | -c | --cpus) _likwid_auto_offer -W "$("$1" --topology 2>/dev/null | grep -oE '^  [NSDCM][0-9]*')" -- "$word" ;;
        -V | --verbose) _likwid_auto_offer -W '0 1 2 3' -- "$word" ;;
        -o | --output | --config | -s | --skip | -E | --arch | --scale | --repeat) ;;
        *)
            if [[ $word == -* ]]; then
                _likwid_auto_offer -W "$options" -- "$word"
            else
                _likwid_auto_offer -c -- "$word"
            fi
            ;;
    esac
}

complete -o default -F _likwid_auto likwid-auto
