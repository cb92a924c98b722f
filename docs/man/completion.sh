# shellcheck shell=bash
# Bash completion for msprof and msopprof. It also works alone: source this file.

# A line for each option: its command, its name, the kind of its value, and the choices.
_msprof_table() {
    cat <<'END'
@COMPLETIONS msprof
@COMPLETIONS op
@COMPLETIONS simulator
END
}

# Usage: _msprof_offer PREFIX COMPGEN_ARGUMENT...
_msprof_offer() {
    local prefix=$1 word
    shift
    while IFS= read -r word; do COMPREPLY+=("$prefix$word"); done < <(compgen "$@")
}

_msprof_paths() {
    compopt -o filenames 2>/dev/null
    _msprof_offer "" "$1" -- "$2"
}

# Usage: _msprof_value "KIND CHOICES" TYPED
_msprof_value() {
    local choices=${1#* } typed=$2
    case $1 in
    one\ *) _msprof_offer "" -W "${choices//|/ }" -- "$typed" ;;
    list\ *) _msprof_offer "${typed%"${typed##*,}"}" -W "${choices//|/ }" -- "${typed##*,}" ;;
    directory) _msprof_paths -d "$typed" ;;
    file) _msprof_paths -f "$typed" ;;
    esac
}

_msprof() {
    local command=msprof owner name kind word awaited='' options=() words
    local -A kinds=() subcommands=([op]=1)
    COMPREPLY=()

    # Bash splits its own list of words at =, so the line is split anew.
    read -ra words <<<"${COMP_LINE:0:COMP_POINT}"
    [[ ${COMP_LINE:COMP_POINT-1:1} != ' ' ]] || words+=('')
    local typed=${words[-1]}
    [[ ${words[0]} != *msopprof ]] || command=op
    words=("${words[@]:1:${#words[@]}-2}")

    while read -r owner name kind; do
        kinds["$owner $name"]=$kind
        [[ $owner == msprof || $owner == simulator ]] || subcommands[$owner]=1
    done < <(_msprof_table)

    for word in "${words[@]}"; do
        if [[ $awaited ]]; then
            awaited=
        elif [[ $word == --?* ]]; then
            [[ $word == *=* || ${kinds["$command $word"]:-flag} == flag ]] || awaited=$word
        elif [[ $command == msprof && ${subcommands[$word]:-} || "$command $word" == 'op simulator' ]]; then
            command=$word
        elif [[ $command == @(msprof|op|simulator) ]]; then
            _msprof_paths -f "$typed" # an argument of the application
            return
        fi
    done

    if [[ $awaited ]]; then
        _msprof_value "${kinds["$command $awaited"]}" "$typed"
    elif [[ $typed == --*=* ]]; then
        _msprof_value "${kinds["$command ${typed%%=*}"]:-}" "${typed#*=}"
    elif [[ $typed == -* ]]; then
        for name in "${!kinds[@]}"; do
            [[ $name == "$command "* ]] || continue
            if [[ ${kinds[$name]} == flag ]]; then options+=("${name#* }"); else options+=("${name#* }="); fi
        done
        _msprof_offer "" -W "${options[*]}" -- "$typed"
        [[ ${COMPREPLY[0]:-} != *= ]] || compopt -o nospace 2>/dev/null
    elif [[ $command != @(msprof|op|simulator) ]]; then
        _msprof_paths -d "$typed"
    else
        [[ $command != msprof ]] || _msprof_offer "" -W "${!subcommands[*]}" -- "$typed"
        [[ $command != op ]] || _msprof_offer "" -W simulator -- "$typed"
        [[ -z $typed ]] || _msprof_paths -c "$typed"
    fi
    return 0
}

complete -F _msprof msprof msopprof
