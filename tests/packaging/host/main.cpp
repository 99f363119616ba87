bool engine_works();

int main() { return engine_works() ? 0 : 1; }
