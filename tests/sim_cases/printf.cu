// run: --block 1
KERNEL(print) {
    char word[] = {'h', (char)('i' + in[0]), 0};
    printf("%d %5.2f|%-4s|%c %lld %#x %%\n", -1, 3.14159, word, 'z', 1LL << 40, 255); // prints: -1  3.14|hi  |z 1099511627776 0xff %
    printf("%*d|%.3s|%hd|%p|%s|%n\n", 4, 7, "abcdef", 65535, (void *)16, (char *)0); // prints:    7|abc|-1|0x10|(null)|%n
}
