// run: --grid 1000000 --cancel-at-report
// prints: progress: 0 of 1000000
// prints: The launch was interrupted.
KERNEL(forever) {
    while (*(volatile int *)out == 0) {}
}
