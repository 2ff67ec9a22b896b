// Keywords, built-in variables and types. In a signature, $ stands for the name that was asked about.
{"__global__", "__global__ void name(parameters)",
 "Marks a kernel: a function that the host launches with `name<<<blocks, threads>>>(arguments)` and that every thread of the grid runs once. It returns nothing, so results go through pointers to device memory."},
