// finds leak: 256 bytes
int main() {
    float *x;
    cudaMalloc(&x, 256); // here
    cudaFree(x); // right
}
