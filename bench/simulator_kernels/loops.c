// The peers: what each kernel computes, as plain loops on one thread.
void loop_matmul(const float *a, const float *b, float *c, int n) {
    for (int row = 0; row < n; row++)
        for (int column = 0; column < n; column++) {
            float sum = 0;
            for (int k = 0; k < n; k++)
                sum += a[row * n + k] * b[k * n + column];
            c[row * n + column] = sum;
        }
}

void loop_reduce(const float *a, const float *b, float *c, int n) {
    for (int first = 0; first < n; first += 256) {
        float sum = 0;
        for (int i = first; i < first + 256; i++)
            sum += a[i];
        c[first / 256] = sum;
    }
}

void loop_add(const float *a, const float *b, float *c, int n) {
    for (int i = 0; i < n; i++)
        c[i] = a[i] + b[i];
}
