KERNEL(call) {
    ((void (*)())out)(); // error: which is no device function
}
