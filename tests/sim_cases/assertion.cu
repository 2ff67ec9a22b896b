KERNEL(check) {
    assert(threadIdx.x != 3); // error: Thread 3 of block 0 failed the assertion `threadIdx.x != 3`.
}
// prints: block: [0,0,0], thread: [3,0,0] Assertion `threadIdx.x != 3` failed.
KERNEL(give_up) {
    __trap(); // error: reached a `trap`
}
