from pathlib import Path

from setuptools import find_packages, setup

setup(
    name="med-jax",
    version="0.1.0",
    description="Word morphology for languages with little data, on JAX",
    long_description=Path(__file__).with_name("README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    python_requires=">=3.11",
    packages=find_packages(include=["med_jax*", "poet*", "debias*"]),
    package_data={"": ["py.typed"]},
    install_requires=[
        "absl-py>=2.1",
        "filelock>=3.15",
        "flax>=0.12.8",
        "jax>=0.10.2",
        "matplotlib>=3.8",
        # That release adds half a second to every start. The JAX of later Pythons can require it.
        "ml_dtypes!=0.7.0; python_version < '3.12'",
        "numpy>=2.0",
        "openpyxl>=3.1",
        "optax>=0.2.6",
        "orbax-checkpoint>=0.12,<1",
        "platformdirs>=4",
        "psutil>=5.9",
        "rapidfuzz>=3",
        "regex>=2024.4.16",
        "scipy>=1.13",
        "sil-thot>=3.5.4",
        "tensorboardX>=2.6.4",
        "tqdm>=4.66",
        "webencodings>=0.5.1",
    ],
    extras_require={
        "benchmark": ["ufal.udpipe"],
        "cuda": ["jax[cuda12]"],
        "tpu": ["jax[tpu]"],
        "dev": [
            "mypy",
            "pandas",
            "pytest",
            "pytest-xdist",
            "ruff",
            "types-openpyxl",
            "types-psutil",
            "types-regex",
            "types-tqdm",
        ],
    },
    entry_points={"console_scripts": ["med-jax = med_jax.cli:main", "debias = debias.cli:main"]},
)
