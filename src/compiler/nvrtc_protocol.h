// Between the kernel and warpbook-compiler, whose input is a socket of packets.
//
// A request is the path of a job's folder (files.h); its reply is one byte, and replies come in order.
// Removing the folder cancels the request. If the socket closes, the kernel was killed: the server removes
// the scratch folder and ends.
#pragma once

typedef enum {
    REPLY_COMPILED = 'y',
    REPLY_FAILED = 'n',
    REPLY_NO_LIBRARY = 'l',
    REPLY_CANT_WRITE = 'w'
} NvrtcReply;

// Under the scratch folder. NVRTC's precompiled headers serve only the process that made them.
#define NVRTC_HEADERS_FOLDER "nvrtc"
