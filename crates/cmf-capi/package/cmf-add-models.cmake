# cmf_add_models(<target> MODELS <file>... [DESTINATION <folder>] [TO <extension>] [FLAGS <flag>...])
#
# Converts the models before the target is built, and again when one of them or a side file changes.
# Each becomes <folder>/<its name>.<extension>. The folder is relative to the current binary folder
# and defaults to `models`; the extension defaults to `cmf`. The flags are those of the command.

cmake_policy(VERSION 3.21...3.25)

function(cmf_add_models target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "DESTINATION;TO" "MODELS;FLAGS")
    if(arg_UNPARSED_ARGUMENTS OR NOT arg_MODELS)
        message(FATAL_ERROR "Usage: cmf_add_models(target MODELS file... [DESTINATION folder] [TO extension] [FLAGS flag...])")
    endif()
    if(NOT DEFINED arg_DESTINATION)
        set(arg_DESTINATION models)
    endif()
    if(NOT DEFINED arg_TO)
        set(arg_TO cmf)
    endif()
    cmake_path(ABSOLUTE_PATH arg_DESTINATION BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE)
    set(depfiles "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/cmf")

    set(outputs "")
    foreach(model IN LISTS arg_MODELS)
        cmake_path(ABSOLUTE_PATH model NORMALIZE)
        cmake_path(GET model STEM LAST_ONLY name)
        cmake_path(APPEND arg_DESTINATION "${name}.${arg_TO}" OUTPUT_VARIABLE output)
        get_property(taken GLOBAL PROPERTY CMF_OUTPUTS)
        if(output IN_LIST taken)
            message(FATAL_ERROR "${model} and another model would both become ${output}; give one its own DESTINATION")
        endif()
        set_property(GLOBAL APPEND PROPERTY CMF_OUTPUTS "${output}")
        string(MD5 key "${output}")
        add_custom_command(
            OUTPUT "${output}"
            COMMAND "${CMAKE_COMMAND}" -E make_directory "${arg_DESTINATION}" "${depfiles}"
            COMMAND CMF::command "${model}" "${output}" --quiet --depfile "${depfiles}/${key}.d" ${arg_FLAGS}
            DEPENDS "${model}" CMF::command
            DEPFILE "${depfiles}/${key}.d"
            COMMENT "Converting ${name}.${arg_TO}"
            VERBATIM)
        list(APPEND outputs "${output}")
    endforeach()

    # A target of their own: as sources, `.obj` files would be linked.
    string(SUBSTRING "${key}" 0 8 suffix)
    add_custom_target(${target}_models_${suffix} DEPENDS ${outputs})
    add_dependencies(${target} ${target}_models_${suffix})
endfunction()
