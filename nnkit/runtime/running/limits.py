"""How much of the computer one submission may use."""

MEMORY = 2 * 2**30  # bytes for each process, beyond what the libraries need
PROCESSES = 64
FILE_SIZE = 100 * 2**20  # bytes in one file
MOST_WRITTEN = 200 * 2**20  # bytes in all its files
MOST_ENTRIES = 5000  # files and folders
