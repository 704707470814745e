# Usage: cmake -DFILES=LIST -DOUTPUT=FILE -P HashFiles.cmake
# Writes a short hash of the files' contents, as a C string.
foreach(path IN LISTS FILES)
  file(SHA256 "${path}" own)
  string(SHA256 hash "${hash}${own}")
endforeach()
string(SUBSTRING "${hash}" 0 10 hash)
file(WRITE "${OUTPUT}" "\"${hash}\"\n")
